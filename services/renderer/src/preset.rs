//! What each graphics preset spends.

use apsis_messages::GraphicsChoice;

#[derive(Clone, Copy)]
pub(crate) struct Preset {
    pub(crate) is_high: bool,
    pub(crate) samples: u32,
    /// In a window, the scene is drawn with no more pixels than this and scaled up. The interface is always sharp.
    pub(crate) most_pixels: f64,
    pub(crate) shadow_texels: u32,
    /// Azimuths, angles and distances of the air's volumes. The first two are multiples of 8.
    pub(crate) air_volume: [u32; 3],
    pub(crate) stars: u32,
    /// A page is split when the eye is nearer than this many times its side.
    pub(crate) split_distance: f64,
    /// Pages are split until their cells are no larger than this.
    pub(crate) finest_cell_m: f64,
    /// One in this many of a page's heights, each way, is a vertex.
    pub(crate) mesh_stride: usize,
    pub(crate) page_texels: u32,
    /// The pool holds the square of this many pages.
    pub(crate) pool_side: u32,
}

const SOFTWARE_PIXELS: f64 = 800.0 * 450.0;

const LOW: Preset = Preset {
    is_high: false,
    samples: 1,
    most_pixels: 1920.0 * 1080.0,
    shadow_texels: 1024,
    air_volume: [24, 96, 12],
    stars: 3000,
    split_distance: 0.9,
    finest_cell_m: 8.0,
    mesh_stride: 2,
    page_texels: 97,
    pool_side: 28,
};

const HIGH: Preset = Preset {
    is_high: true,
    samples: 4,
    most_pixels: f64::MAX,
    shadow_texels: 2048,
    air_volume: [64, 192, 24],
    stars: u32::MAX,
    split_distance: 1.7,
    finest_cell_m: 2.0,
    mesh_stride: 1,
    page_texels: 129,
    pool_side: 36,
};

impl Preset {
    /// The size to draw the scene at, for a window of this size.
    pub(crate) fn scene_size(&self, window: [u32; 2]) -> [u32; 2] {
        let scale = (self.most_pixels / f64::from(window[0] * window[1])).sqrt().min(1.0);
        window.map(|pixels| (f64::from(pixels) * scale).ceil() as u32)
    }

    pub(crate) fn choose(choice: GraphicsChoice, is_software: bool) -> Self {
        match choice {
            GraphicsChoice::Low | GraphicsChoice::Auto if is_software => Self { most_pixels: SOFTWARE_PIXELS, ..LOW },
            GraphicsChoice::Low => LOW,
            GraphicsChoice::Auto | GraphicsChoice::High => HIGH,
        }
    }
}
