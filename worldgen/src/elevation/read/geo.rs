//! Where on the Earth a raster lies, and what follows from that: its spacing and its snow line.

/// WGS 84: the equator's radius in metres, and the square of the eccentricity.
const RADIUS: f64 = 6_378_137.0;
const ECCENTRICITY: f64 = 0.006_694_379_990_14;

const FOOT: f64 = 0.3048;
pub(super) const SURVEY_FOOT: f64 = 1200.0 / 3937.0;

/// Roughly where snow lasts all year, in metres, at every 15° from the equator to a pole.
const SNOW_LINES: [f64; 7] = [4800.0, 5000.0, 4600.0, 2700.0, 1500.0, 500.0, 0.0];
/// The latitude that stands in for an unknown one.
const TEMPERATE: f64 = 45.0;

// GeoTIFF's keys, and some of their values.
const MODEL_TYPE: u16 = 1024;
const GEOGRAPHIC: u16 = 2;
const RASTER_TYPE: u16 = 1025;
const PIXEL_IS_POINT: u16 = 2;
const GEOGRAPHIC_SYSTEM: u16 = 2048;
const PROJECTED_SYSTEM: u16 = 3072;
const WEB_MERCATOR: [u16; 2] = [3857, 3785];
const LINEAR_UNIT: u16 = 3076;
const VERTICAL_SYSTEM: u16 = 4096;
const VERTICAL_UNIT: u16 = 4099;

/// What a file's coordinates count.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Units {
    Degrees,
    WebMercator,
    /// Units of this many metres, in any other projection.
    Metres(f64),
}

impl Units {
    pub const SURVEY_FEET: Self = Self::Metres(SURVEY_FOOT);
}

/// The coordinates of samples whose rows run east, and follow each other southward.
#[derive(Clone)]
pub(super) struct Grid {
    pub units: Units,
    /// The projection's code or name, if it is known.
    pub projection: Option<String>,
    /// The x and y of the north-western sample.
    pub first: [f64; 2],
    /// From one column and one row to the next. Both are positive.
    pub steps: [f64; 2],
}

#[derive(Clone, Default)]
pub(super) struct Place {
    /// Metres between columns and between rows.
    pub spacing: Option<[f64; 2]>,
    /// Whether the spacing is known, and no part of it assumed.
    pub is_measured: bool,
    /// Those of the first and the last row.
    pub latitudes: Option<[f64; 2]>,
    /// What it takes to lay the samples beside others.
    pub grid: Option<Grid>,
}

impl Place {
    /// `rows` rows of `grid`.
    pub fn of(grid: Grid, rows: usize) -> Self {
        let ys = [grid.first[1], grid.first[1] - (rows - 1) as f64 * grid.steps[1]];
        let place = Self::new(grid.units, grid.steps, ys);
        Self { grid: Some(grid), ..place }
    }

    /// `ys` are those of the first and the last row.
    fn new(units: Units, steps: [f64; 2], ys: [f64; 2]) -> Self {
        match units {
            Units::Degrees if could_be_latitudes(ys) => Self::in_degrees(steps, ys),
            Units::Degrees => {
                Self { spacing: Self::in_degrees(steps, [0.0; 2]).spacing, ..Self::default() }
            }
            Units::WebMercator => {
                // Its metres are true only at the equator.
                let stretch = ((ys[0] + ys[1]) / 2.0 / RADIUS).cosh().max(1.0);
                let latitudes = ys.map(|y| (y / RADIUS).sinh().atan().to_degrees());
                Self::in_metres(steps.map(|step| step / stretch), Some(latitudes))
            }
            Units::Metres(unit) => Self::in_metres(steps.map(|step| step * unit), None),
        }
    }

    /// Samples that are `steps` of longitude and latitude apart.
    pub fn in_degrees(steps: [f64; 2], latitudes: [f64; 2]) -> Self {
        let (sin, cos) = ((latitudes[0] + latitudes[1]) / 2.0).to_radians().sin_cos();
        let flattening = 1.0 - ECCENTRICITY * sin * sin;
        let radius = RADIUS / flattening.sqrt();
        let radii = [radius * cos, radius * (1.0 - ECCENTRICITY) / flattening];
        Self::in_metres([0, 1].map(|axis| steps[axis].to_radians() * radii[axis]), Some(latitudes))
    }

    /// The spacing is rounded to millimetres, so that what is printed is exactly what is used.
    fn in_metres(spacing: [f64; 2], latitudes: Option<[f64; 2]>) -> Self {
        let spacing = Some(spacing.map(|metres| (metres * 1000.0).round() / 1000.0));
        let latitudes = latitudes.filter(|both| both.iter().all(|degrees| degrees.is_finite()));
        Self { spacing, is_measured: true, latitudes, grid: None }
    }

    /// The snow line of `row`, in land whose top is at `highest`. Summits that fall short of the
    /// lasting snow are bare and often white all the same, so the line comes down toward them.
    pub fn snow_line(&self, row: usize, rows: usize, highest: f32) -> f32 {
        let [first, last] = self.latitudes.unwrap_or([TEMPERATE; 2]);
        let latitude = first + (last - first) * row as f64 / (rows - 1).max(1) as f64;
        let zone = (latitude.abs() / 15.0).min(5.999);
        let [from, to] = [0, 1].map(|next| SNOW_LINES[zone as usize + next]);
        let lasting = from + (to - from) * zone.fract();
        (0.87 * f64::from(highest)).clamp(lasting / 2.0, lasting).round() as f32
    }
}

/// Whether a *world file*, the six numbers that place a plain picture, says that its first row is
/// the southern one.
pub(super) fn starts_in_the_south(world_file: &[u8]) -> bool {
    let text = String::from_utf8_lossy(world_file).replace(',', ".");
    text.split_whitespace().nth(3).and_then(|word| word.parse().ok()).is_some_and(|y: f64| y > 0.0)
}

fn could_be_latitudes(ys: [f64; 2]) -> bool {
    ys.iter().all(|y| y.abs() <= 91.0)
}

/// The tags that make a TIFF a GeoTIFF. Each is empty if the file lacks it.
pub(super) struct GeoTags {
    pub pixel_scale: Vec<f64>,
    pub tie_point: Vec<f64>,
    pub transformation: Vec<f64>,
    pub keys: Vec<u16>,
    /// The names of the coordinate systems, such as `Long Island (ftUS) + NAVD88 height (ftUS)|`.
    pub names: String,
    pub metadata: String,
}

impl GeoTags {
    /// The value of a key that holds one number. The first four numbers are a header.
    fn key(&self, key: u16) -> Option<u16> {
        let mut entries = self.keys.as_chunks::<4>().0.iter().skip(1);
        entries.find(|entry| entry[..3] == [key, 0, 1]).map(|entry| entry[3])
    }

    /// The metres in the unit that `key` gives. GeoTIFF 1.1 may leave the key out, and then only
    /// the name of the coordinate system tells.
    fn unit(&self, key: u16) -> Option<f64> {
        let systems = self.names.split('|').next().unwrap_or_default();
        let name = systems.split(" + ").nth(usize::from(key == VERTICAL_UNIT)).unwrap_or_default();
        match self.key(key) {
            Some(9001) => Some(1.0),
            Some(9002) => Some(FOOT),
            Some(9003) => Some(SURVEY_FOOT),
            Some(9036) => Some(1000.0),
            _ if name.ends_with("(ft)") => Some(FOOT),
            _ => name.ends_with("(ftUS)").then_some(SURVEY_FOOT),
        }
    }

    /// The text of the first band's `<Item>` with this role.
    fn item(&self, role: &str) -> Option<&str> {
        let role = format!("role=\"{role}\"");
        let mut items = self.metadata.split('<').filter_map(|element| element.split_once('>'));
        let found = items.find(|(tag, _)| tag.contains(&role) && tag.contains("sample=\"0\""));
        found.map(|(_, text)| text.trim())
    }

    /// The metres of one step of a sample's value, and those of the value 0. A scale and an offset
    /// that are `noted` beside the file win over its own.
    pub fn scale(&self, noted: [Option<f64>; 2]) -> [f64; 2] {
        let named = match self.item("unittype").map(str::to_ascii_lowercase).as_deref() {
            Some("ft" | "foot" | "feet") => FOOT,
            Some("us survey foot") => SURVEY_FOOT,
            _ => match self.key(VERTICAL_SYSTEM) {
                // EPSG's heights in these units.
                Some(6130..=6132 | 8050 | 8228) => FOOT,
                Some(5702 | 6360 | 8052 | 10919) => SURVEY_FOOT,
                _ => 1.0,
            },
        };
        // With a vertical system, the model's z is the height. Without one, programs leave junk there.
        let [scale, offset] =
            match (self.key(VERTICAL_SYSTEM), &*self.pixel_scale, &*self.tie_point) {
                (Some(_), &[_, _, z, ..], &[_, _, value, _, _, at, ..]) if z != 0.0 => {
                    [z, at - value * z]
                }
                _ => [1.0, 0.0],
            };
        let unit = self.unit(VERTICAL_UNIT).unwrap_or(named);
        let number = |role, or| self.item(role).and_then(|text| text.parse().ok()).unwrap_or(or);
        let own = [number("scale", scale), number("offset", offset)];
        [0, 1].map(|n| noted[n].unwrap_or(own[n]) * unit)
    }

    /// The place of the samples, and whether their columns and their rows must first be reversed
    /// to run from the north-west. `None` if the tags give neither.
    pub fn place(&self, [columns, rows]: [usize; 2]) -> Option<(Place, [bool; 2])> {
        // The model's x and y of one step along a row and down a column, and at the corner.
        let (across, down, corner) =
            match (&*self.pixel_scale, &*self.tie_point, &*self.transformation) {
                (&[x, y, ..], &[column, row, _, left, top, ..], _) => {
                    ([x, 0.0], [0.0, -y], [left - column * x, top + row * y])
                }
                (.., &[a, b, _, left, e, f, _, top, ..]) => ([a, e], [b, f], [left, top]),
                (&[x, y, ..], ..) => ([x, 0.0], [0.0, -y], [f64::NAN; 2]),
                _ => return None,
            };
        let runs_west = across[0] < -across[1].abs();
        let is_mirrored = across[0] * down[1] > across[1] * down[0];
        let flips = [runs_west, is_mirrored != runs_west];

        let steps = [across, down].map(|[x, y]| x.hypot(y));
        let mut ys = [0.5, rows as f64 - 0.5]
            .map(|row| corner[1] + row * down[1] + columns as f64 / 2.0 * across[1]);
        if flips[1] {
            ys.reverse();
        }
        let code = self.key(PROJECTED_SYSTEM);
        let in_degrees = match self.key(MODEL_TYPE) {
            Some(model) => model == GEOGRAPHIC,
            None if code.is_some() => false,
            None => {
                self.key(GEOGRAPHIC_SYSTEM).is_some() || could_be_latitudes(ys) && steps[1] < 0.01
            }
        };
        let units = match code {
            _ if in_degrees => Units::Degrees,
            Some(code) if WEB_MERCATOR.contains(&code) => Units::WebMercator,
            _ => Units::Metres(self.unit(LINEAR_UNIT).unwrap_or(1.0)),
        };

        let inset = if self.key(RASTER_TYPE) == Some(PIXEL_IS_POINT) { 0.0 } else { 0.5 };
        let first = [0, 1].map(|axis| {
            let line = if flips[axis] { [columns, rows][axis] - 1 } else { 0 };
            corner[axis] + (line as f64 + inset) * [across, down][axis][axis]
        });
        let is_upright = across[1] == 0.0 && down[0] == 0.0;
        let is_finite =
            first.iter().all(|it| it.is_finite()) && steps.iter().all(|it| it.is_normal());
        let projection = code.filter(|_| !in_degrees).map(|code| code.to_string());
        let grid = (is_upright && is_finite).then_some(Grid { units, projection, first, steps });
        Some((Place { grid, ..Place::new(units, steps, ys) }, flips))
    }
}
