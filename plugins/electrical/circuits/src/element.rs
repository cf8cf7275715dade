//! All that a circuit knows of a component. Any plugin can implement it.

use num_complex::Complex64;
use storm_sdk::prelude::*;

/// The pole that is the earth.
pub(crate) const EARTH: i32 = -1;
/// The conductance of closed contacts, in A/V.
pub(crate) const CLOSED: f64 = 1e4;

/// Branches between numbered poles. Each is an EMF in series with an impedance. Pole -1 is the earth.
#[derive(Default, Interface)]
#[storm(id = "element@1", commands(Flow))]
pub(crate) struct Element {
    /// For each branch, the pole that it starts at.
    #[storm(detail)]
    starts: Vec<i32>,
    /// For each branch, the pole that it ends at.
    #[storm(detail)]
    finishes: Vec<i32>,
    /// For each branch, its conductance to direct current.
    #[storm(unit = "A/V", min = "0", detail)]
    dc_conductances: Vec<f64>,
    /// For each branch, its conductance to alternating current, its susceptance in A/V and its capacitance.
    #[storm(detail)]
    admittances: Vec<Vector>,
    /// For each branch, its direct EMF, and the real and imaginary parts of its RMS EMF, in volts.
    #[storm(detail)]
    emfs: Vec<Vector>,
    /// The frequency of its EMF.
    #[storm(unit = "Hz", min = "0", detail)]
    pub emf_frequency: f64,
}

/// The circuit's result for this component.
#[derive(Message)]
#[storm(of = Element)]
pub(crate) struct Flow {
    /// For each branch, the voltage of its start over its end, in the form of `emfs`.
    pub drops: Vec<Vector>,
}

/// A voltage or a current, with a direct and an alternating part.
#[derive(Clone, Copy, Default)]
pub(crate) struct Signal {
    pub dc: f64,
    pub ac: Complex64,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Branch {
    pub poles: [i32; 2],
    pub conductance: f64,
    pub admittance: Complex64,
    pub capacitance: f64,
    pub emf: Signal,
}

impl Signal {
    /// In V and A. Less is rounding error, which would keep things awake.
    const RESOLUTION: f64 = 1e-6;

    pub(crate) fn direct(dc: f64) -> Self {
        Self { dc, ..Self::default() }
    }

    pub(crate) fn rms(self) -> f64 {
        let rms = (self.dc * self.dc + self.ac.norm_sqr()).sqrt();
        if rms < Self::RESOLUTION { 0.0 } else { rms }
    }

    /// Its RMS value, which is below zero if it is mostly a negative direct one.
    pub(crate) fn signed(self) -> f64 {
        if -self.dc > self.ac.norm() { -self.rms() } else { self.rms() }
    }
}

impl From<Vector> for Signal {
    fn from([dc, re, im]: Vector) -> Self {
        Self { dc, ac: Complex64::new(re, im) }
    }
}

impl From<Signal> for Vector {
    fn from(signal: Signal) -> Self {
        [signal.dc, signal.ac.re, signal.ac.im]
    }
}

impl Branch {
    pub(crate) fn resistive(poles: [i32; 2], conductance: f64) -> Self {
        Self { poles, conductance, admittance: conductance.into(), ..Self::default() }
    }

    /// One pole of a switch, which joins the poles `first` and `first + 1`.
    pub(crate) fn contact(first: i32, is_closed: bool) -> Self {
        Self::resistive([first, first + 1], if is_closed { CLOSED } else { 0.0 })
    }
}

impl Element {
    pub(crate) fn set(&mut self, branches: impl IntoIterator<Item = Branch>) {
        *self = Self { emf_frequency: self.emf_frequency, ..Self::default() };
        for Branch { poles, conductance, admittance, capacitance, emf } in branches {
            self.starts.push(poles[0]);
            self.finishes.push(poles[1]);
            self.dc_conductances.push(conductance);
            self.admittances.push([admittance.re, admittance.im, capacitance]);
            self.emfs.push(emf.into());
        }
    }

    /// Another plugin's lists may differ in length, and the shortest then counts.
    pub(crate) fn branches(&self) -> impl Iterator<Item = Branch> {
        (0..).map_while(|position| {
            let [re, im, capacitance] = *self.admittances.get(position)?;
            Some(Branch {
                poles: [*self.starts.get(position)?, *self.finishes.get(position)?],
                conductance: *self.dc_conductances.get(position)?,
                admittance: Complex64::new(re, im),
                capacitance,
                emf: Signal::from(*self.emfs.get(position)?),
            })
        })
    }

    /// The RMS current in each branch that has no capacitance.
    pub(crate) fn currents(&self, flow: &Flow) -> impl Iterator<Item = f64> {
        self.branches().zip(&flow.drops).map(|(branch, drop)| {
            let drop = Signal::from(*drop);
            let dc = branch.conductance * (drop.dc - branch.emf.dc);
            Signal { dc, ac: branch.admittance * (drop.ac - branch.emf.ac) }.rms()
        })
    }

    pub(crate) fn highest_current(&self, flow: &Flow) -> f64 {
        self.currents(flow).fold(0.0, f64::max)
    }
}

impl Flow {
    pub(crate) fn across(&self, branch: usize) -> Signal {
        self.drops.get(branch).copied().unwrap_or_default().into()
    }
}

/// Has terminals and nothing between them. Terminals with the same `pole` are joined.
#[derive(Capacity)]
#[storm(handles(Flow))]
pub(crate) struct Junction {
    #[storm(implements)]
    element: Element,
}

impl Behavior for Junction {}

impl Handles<Flow> for Junction {
    fn handle(&mut self, _: Flow, _: &mut Context) {}
}
