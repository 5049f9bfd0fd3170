"""The formats that examples can be written in; `absalab.data.writers` lists them."""
