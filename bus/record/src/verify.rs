//! Runs a recording's journal through a core again, and compares every tick and keyframe.

use std::collections::VecDeque;

use apsis_kernel::{Catalogue, Entry, Keyframe, Sequencer, ServiceError, Tick};

use crate::{HASHES, Hashes, Item, JOURNAL, JournalEntry, KEYFRAME, ReadError};

/// The first place at which a replay differed from its recording.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the replay diverged at tick {tick}, in {service}")]
pub struct Divergence {
    pub tick: u64,
    pub service: String,
}

#[derive(Debug, thiserror::Error)]
pub enum VerifyError {
    #[error(transparent)]
    Diverged(#[from] Divergence),
    #[error(transparent)]
    Service(#[from] ServiceError),
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("{0}")]
    Inconsistent(String),
}

/// A replay in progress, fed one item of the recording at a time.
pub struct Replay<'a> {
    sequencer: &'a mut Sequencer,
    catalogue: &'a Catalogue,
    journal: VecDeque<JournalEntry>,
    begun: bool,
}

impl<'a> Replay<'a> {
    pub fn new(sequencer: &'a mut Sequencer, catalogue: &'a Catalogue) -> Self {
        Self { sequencer, catalogue, journal: VecDeque::new(), begun: false }
    }

    /// A keyframe before any tick is where the replay starts. Later ones are compared.
    pub fn feed(&mut self, item: &Item, on_tick: &mut impl FnMut(&Tick)) -> Result<(), VerifyError> {
        match &*item.topic {
            JOURNAL => self.journal.push_back(item.decode()?),
            HASHES => self.run(&item.decode()?, on_tick)?,
            KEYFRAME if self.begun => self.compare(&item.decode()?)?,
            KEYFRAME => self.sequencer.restore(&item.decode()?)?,
            _ => return Ok(()),
        }
        self.begun = true;
        Ok(())
    }

    fn run(&mut self, hashes: &Hashes, on_tick: &mut impl FnMut(&Tick)) -> Result<(), VerifyError> {
        let next = self.sequencer.next_tick();
        if hashes.first_tick != next {
            return Err(VerifyError::Inconsistent(format!("it goes on at tick {}, not {next}", hashes.first_tick)));
        }
        for recorded in &hashes.ticks {
            let mut journal = Vec::new();
            while let Some(entry) = self.journal.pop_front_if(|entry| entry.tick <= self.sequencer.next_tick()) {
                let packet = self
                    .catalogue
                    .decode(&entry.message)
                    .map_err(|error| VerifyError::Inconsistent(error.to_string()))?;
                journal.push(Entry { sender: entry.sender.into(), packet });
            }
            let tick = self.sequencer.replay(journal)?;
            let differs = |(index, _): &(usize, &str)| tick.hashes.get(*index) != recorded.get(*index);
            if let Some((_, service)) = self.sequencer.services().enumerate().find(differs) {
                return Err(Divergence { tick: tick.number, service: service.to_owned() }.into());
            }
            on_tick(&tick);
        }
        Ok(())
    }

    fn compare(&mut self, recorded: &Keyframe) -> Result<(), VerifyError> {
        let ours = self.sequencer.keyframe()?;
        if ours.state_hash == recorded.state_hash {
            return Ok(());
        }
        let pairs = ours.services.iter().zip(&recorded.services);
        let service = pairs.into_iter().find(|(ours, theirs)| ours.1.hash != theirs.1.hash).map(|(ours, _)| &*ours.0);
        Err(Divergence { tick: recorded.tick, service: service.unwrap_or("the undelivered messages").to_owned() }
            .into())
    }
}

/// Replays all of `items`.
pub fn verify(
    items: impl Iterator<Item = Item>,
    sequencer: &mut Sequencer,
    catalogue: &Catalogue,
    mut on_tick: impl FnMut(&Tick),
) -> Result<(), VerifyError> {
    let mut replay = Replay::new(sequencer, catalogue);
    items.into_iter().try_for_each(|item| replay.feed(&item, &mut on_tick))
}
