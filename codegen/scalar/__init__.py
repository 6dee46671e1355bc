"""The scalar-expression form: what one element of a value is, and how that reads in C."""
