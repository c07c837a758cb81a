//! A work-stealing thread pool with a dynamic job graph and a generational slot map.
