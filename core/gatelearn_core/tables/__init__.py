"""Tables, from cells to coded inputs. Only these modules need polars, so they load on demand."""
