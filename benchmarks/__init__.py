"""naga timed beside its peers, and beside itself at other sizes. See docs/performance.md."""
