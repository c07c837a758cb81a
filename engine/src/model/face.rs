//! The six directions that a voxel or a node faces.

use glam::IVec3;

/// A side of a voxel or of a node, named for its outward direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Face {
    /// Toward −X.
    NegX,
    /// Toward +X.
    PosX,
    /// Down.
    NegY,
    /// Up.
    PosY,
    /// Toward −Z.
    NegZ,
    /// Toward +Z.
    PosZ,
}

impl Face {
    /// Every face, in the order of [`Face::index`].
    pub const ALL: [Self; 6] =
        [Self::NegX, Self::PosX, Self::NegY, Self::PosY, Self::NegZ, Self::PosZ];

    /// Twice the axis, plus one if the face is positive.
    pub const fn index(self) -> usize {
        self as usize
    }

    /// The axis of the normal: 0 for x, 1 for y, 2 for z.
    pub const fn axis(self) -> usize {
        self.index() / 2
    }

    /// The two axes in the face's plane, `u` and `v`. `u × v` points along the positive axis.
    pub const fn plane_axes(self) -> [usize; 2] {
        [(self.axis() + 1) % 3, (self.axis() + 2) % 3]
    }

    /// Whether the normal points toward higher coordinates.
    pub const fn is_positive(self) -> bool {
        self.index() % 2 == 1
    }

    /// The face that points the other way.
    pub const fn opposite(self) -> Self {
        Self::ALL[self.index() ^ 1]
    }

    /// The outward unit vector.
    pub const fn normal(self) -> IVec3 {
        [IVec3::NEG_X, IVec3::X, IVec3::NEG_Y, IVec3::Y, IVec3::NEG_Z, IVec3::Z][self.index()]
    }
}

/// A set of faces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FaceSet(u8);

impl FaceSet {
    /// No face.
    pub const EMPTY: Self = Self(0);
    /// All six faces.
    pub const ALL: Self = Self(0b11_1111);

    /// Whether `face` is in the set.
    pub const fn contains(self, face: Face) -> bool {
        self.0 >> face.index() & 1 == 1
    }

    /// Whether the set has no face.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The set with `face` put in or taken out.
    #[must_use]
    pub const fn with(self, face: Face, present: bool) -> Self {
        Self(self.0 & !(1 << face.index()) | (present as u8) << face.index())
    }

    /// One bit per face, at [`Face::index`].
    pub const fn bits(self) -> u8 {
        self.0
    }
}

impl FromIterator<Face> for FaceSet {
    fn from_iter<I: IntoIterator<Item = Face>>(faces: I) -> Self {
        faces.into_iter().fold(Self::EMPTY, |set, face| set.with(face, true))
    }
}
