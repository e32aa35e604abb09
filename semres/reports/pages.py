"""Import these from `semres.reports`."""

from semres.reports import data_uri, render, report_path, write_report

__all__ = ["data_uri", "render", "report_path", "write_report"]
