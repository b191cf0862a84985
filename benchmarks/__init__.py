"""Side-by-side measurements. Run `python -m benchmarks NAME`."""
