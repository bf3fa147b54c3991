"""Times Heddle beside its peers and the hardware's floor. See docs/performance.md."""
