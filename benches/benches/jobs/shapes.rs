//! The graphs, as lists of dependencies.

use std::ops::Range;

/// Jobs in an order in which each comes after its dependencies.
pub struct Graph {
    /// Where each job's part of `edges` starts, and lastly where they end.
    pub starts: Vec<u32>,
    pub edges: Vec<u32>,
}

impl Graph {
    fn new() -> Self {
        Self { starts: vec![0], edges: Vec::new() }
    }

    fn add(&mut self, dependencies: impl IntoIterator<Item = u32>) {
        self.edges.extend(dependencies);
        self.starts.push(self.edges.len() as u32);
    }

    pub fn len(&self) -> u32 {
        self.starts.len() as u32 - 1
    }

    pub fn jobs(&self) -> Range<u32> {
        0..self.len()
    }

    #[inline]
    pub fn dependencies(&self, job: u32) -> &[u32] {
        &self.edges[self.starts[job as usize] as usize..self.starts[job as usize + 1] as usize]
    }
}

fn from_rule<I: IntoIterator<Item = u32>>(jobs: u32, rule: impl Fn(u32) -> I) -> Graph {
    let mut graph = Graph::new();
    (0..jobs).for_each(|job| graph.add(rule(job)));
    graph
}

pub fn independent(jobs: u32) -> Graph {
    from_rule(jobs, |_| None)
}

pub fn chain(jobs: u32) -> Graph {
    from_rule(jobs, |job| job.checked_sub(1))
}

/// A square in which each job comes after the one above it and the one to its left.
pub fn wavefront(jobs: u32) -> Graph {
    let side = jobs.isqrt();
    from_rule(jobs, |job| {
        job.checked_sub(side).into_iter().chain((job % side > 0).then(|| job - 1))
    })
}

fn cells([width, height, depth]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
}

/// Ten steps on a box that wraps around; each job comes after its 27 neighbours of the step before.
pub fn stencil(jobs: u32) -> Graph {
    let step = jobs / 10;
    let (side, depth) = (20, step / 400);
    from_rule(jobs, |job| {
        let [x, y, z] = [job % side, job / side % side, job % step / (side * side)];
        let near = |at: u32, offset: u32, length: u32| (at + length + offset - 1) % length;
        let before = (job / step).checked_sub(1).map(|previous| previous * step);
        cells([3; 3]).filter_map(move |[dx, dy, dz]| {
            Some(
                before?
                    + (near(z, dz, depth) * side + near(y, dy, side)) * side
                    + near(x, dx, side),
            )
        })
    })
}

/// The engine's graph for a box of 16 × 6 × 16 chunks and four levels above it: 3,504 jobs.
pub fn five_stage() -> Graph {
    let mut graph = Graph::new();
    (0..4 * 4).for_each(|_region| graph.add(None));
    let data = graph.len();
    cells([16, 6, 16]).for_each(|[x, _, z]| graph.add([z / 4 * 4 + x / 4]));
    for [x, y, z] in cells([14, 4, 14]) {
        graph.add(cells([3; 3]).map(|[dx, dy, dz]| data + ((z + dz) * 6 + y + dy) * 16 + x + dx));
    }
    for _level in 0..4 {
        let heightmaps = graph.len();
        (0..10 * 10).for_each(|_| graph.add(None));
        for [x, _, z] in cells([8, 3, 8]) {
            graph.add(cells([3, 1, 3]).map(|[dx, _, dz]| heightmaps + (z + dz) * 10 + x + dx));
        }
    }
    graph
}
