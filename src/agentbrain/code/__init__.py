"""Reading source code with a parser: outlines, the symbol index and fingerprints."""
