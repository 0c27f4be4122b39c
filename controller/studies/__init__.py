"""Many runs: compare, assess, size and fuzz."""
