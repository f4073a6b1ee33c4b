"""`clcheck repro`: a failing case as a C program.

The case runs once while its calls are noted down (`log`). They become statements (`statements`),
the failed check finds its place among them (`target`) and becomes C (`checks`, `premises`), and
what it does not need is left out (`candidates`, `slicing`, `cutting`). `program` writes the C, and
`trial` compiles and runs it.
"""
