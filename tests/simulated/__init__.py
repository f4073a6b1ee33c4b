"""No family blames a correct device of another kind: those of `clcheck.testing`, and more."""
