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
pub fn stencil([width, height, depth]: [u32; 3]) -> Graph {
    let step = width * height * depth;
    from_rule(10 * step, |job| {
        let [x, y, z] = [job % width, job / width % height, job % step / (width * height)];
        let near = |at: u32, offset: u32, length: u32| (at + length + offset - 1) % length;
        let before = (job / step).checked_sub(1).map(|previous| previous * step);
        cells([3; 3]).filter_map(move |[dx, dy, dz]| {
            let row = near(z, dz, depth) * height + near(y, dy, height);
            Some(before? + row * width + near(x, dx, width))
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

/// A game's frame of 1,000 jobs, in which animation runs beside physics, and drawing follows both.
pub fn frame() -> Graph {
    let mut graph = Graph::new();
    // Adds so many jobs, and gives the first.
    let mut phase = |jobs: u32, rule: &dyn Fn(u32) -> Vec<u32>| {
        let first = graph.len();
        (0..jobs).for_each(|job| graph.add(rule(job)));
        first
    };
    let span = |first: u32, jobs: u32| (first..first + jobs).collect::<Vec<_>>();
    let input = phase(1, &|_| Vec::new());

    let think = phase(100, &|_| vec![input]);
    let animate = phase(100, &|character| vec![think + character]);
    let skin = phase(100, &|character| vec![animate + character]);

    let bounds = phase(32, &|_| vec![input]);
    let pairs = phase(1, &|_| span(bounds, 32));
    let contacts = phase(128, &|_| vec![pairs]);
    let islands = phase(64, &|island| span(contacts + 2 * island, 2));
    let velocities = phase(64, &|island| vec![islands + island]);
    let positions = phase(64, &|island| vec![velocities + island]);
    let integrate = phase(1, &|_| span(positions, 64));

    let transforms = phase(128, &|part| vec![animate + part % 100, integrate]);
    let cull = phase(128, &|part| span(transforms + part % 32 * 4, 4));
    let record = phase(88, &|list| vec![cull + list, cull + list + 40]);
    phase(1, &|_| [span(skin, 100), span(record, 88)].concat());
    assert_eq!(graph.len(), 1000);
    graph
}
