"""From labelled rows to out-of-sample figures with limits."""
