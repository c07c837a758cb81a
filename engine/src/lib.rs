//! Streams an endless voxel world, with levels of detail out to the horizon.
