"""What the process behind `warm.semres` does once, so that its children need not.

It imports the libraries, and uses those that set themselves up on first use. It must start no
thread, since it forks, and import nothing of semres.
"""

import gc
from importlib import import_module

LIBRARIES = """pytest click filelock jinja2.sandbox jupytext pandas papermill pydantic.type_adapter
    psutil sqlite3 submitit tqdm ipykernel.kernelapp matplotlib.figure
    matplotlib.backends.backend_agg matplotlib.backends.backend_pdf scipy.io scipy.optimize
    scipy.stats sympy jupyter_book.cli.main jupyter_book.sphinx myst_nb.sphinx_ext
    myst_nb.core.lexers sphinx_book_theme sphinx_design.extension sphinx_external_toc.parsing
    sphinxcontrib.bibtex"""


def prepare():
    import nbformat
    import soupsieve
    from matplotlib.mathtext import MathTextParser
    from numba.core.registry import cpu_target
    from sphinx.application import builtin_extensions

    for name in [*LIBRARIES.split(), *builtin_extensions]:
        import_module(name)
    nbformat.v4.new_code_cell()  # compiles the schema of a notebook
    cpu_target.target_context.refresh()
    MathTextParser("path").parse("$p_S$")
    soupsieve.compile("nav > ul li.current:not(.a), a[href]")


def shorten_the_wait_for_silence():
    """Jupyter calls a new kernel ready after 0.2 s without a message, a third of a small run."""
    from jupyter_client.channels import AsyncZMQSocketChannel

    get_msg = AsyncZMQSocketChannel.get_msg

    def sooner(channel, timeout=None):
        return get_msg(channel, 0.02 if timeout == 0.2 else timeout)

    AsyncZMQSocketChannel.get_msg = sooner


gc.disable()
prepare()
shorten_the_wait_for_silence()
gc.freeze()
gc.enable()
