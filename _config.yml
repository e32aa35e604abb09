# Read by `semres build`, which lays out book/ as the root with the executed notebooks beside it.
title: semres
author: The semres contributors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [downloads]
# With `repository: {url: ...}`, chapters link to their source and to Colab. GitHub Actions needs none.

execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

bibtex_bibfiles: [references.bib]

sphinx:
  extra_extensions: [sphinx_proof, sphinx_exercise, sphinx.ext.autodoc, sphinx.ext.napoleon]
  local_extensions: {search_index: _extensions}
  config:
    autodoc_typehints: none
    napoleon_use_param: false
    napoleon_use_rtype: false
    napoleon_custom_sections: [[Fields, params_style]]
    bibtex_reference_style: author_year
    html_context: {default_mode: auto}
    html_domain_indices: false
    html_copy_source: false
    html_use_index: false
    html_theme_options:
      navbar_persistent: []
      use_download_button: false
      home_page_in_toc: true
    nb_code_prompt_show: Show code
    nb_code_prompt_hide: Hide code
    nb_render_markdown_format: myst
    nb_merge_streams: true
    mathjax_path: vendor/tex-svg-full.js
    mathjax3_config:
      # Without these two packages broken TeX becomes an error node, which the site check counts.
      tex:
        packages:
          "[-]": [noundefined, noerrors]
      options:
        enableMenu: false
