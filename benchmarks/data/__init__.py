"""The data that benchmarks and tests run on: public sets, generated graphs and random draws."""
