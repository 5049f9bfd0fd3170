"""A file's topics and aspects, counted by its columns: for a page, a document or a workbook."""
