"""Data in, a Plotly figure or marked text out. The pages and `absalab.figures` both draw with these."""
