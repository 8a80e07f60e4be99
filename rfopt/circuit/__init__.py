"""Parts, elements and the chain: values and frequencies in, arrays out."""
