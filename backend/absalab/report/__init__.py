"""A file's topics and aspects, counted and broken down by its columns: for a page, a document or a workbook."""
