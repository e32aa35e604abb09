"""Import these from `semres.reports`."""

from semres.reports import figure_folder, for_json, save_figures, save_table, table_path

__all__ = ["figure_folder", "for_json", "save_figures", "save_table", "table_path"]
