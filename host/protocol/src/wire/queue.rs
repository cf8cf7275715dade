//! Numbers a client's commands, and keeps each for resending until the server has acknowledged it.

use std::collections::VecDeque;

use super::{MESSAGE_BYTES_AT_MOST, Refusal, ToServer, encode};

#[derive(Default)]
pub struct CommandQueue {
    last_number: u64,
    unacknowledged: VecDeque<(u64, String)>,
}

impl CommandQueue {
    /// Gives a message the next number. Returns that number, and the text to send.
    pub fn push(&mut self, message: impl FnOnce(u64) -> ToServer) -> Result<(u64, String), Refusal> {
        let text = encode(&message(self.last_number + 1));
        if text.len() > MESSAGE_BYTES_AT_MOST {
            return Err(Refusal::too_large());
        }
        self.last_number += 1;
        self.unacknowledged.push_back((self.last_number, text.clone()));
        Ok((self.last_number, text))
    }

    pub fn acknowledge(&mut self, number: u64) {
        self.unacknowledged.retain(|(pending, _)| *pending > number);
    }

    /// Goes on from the last command that a welcome acknowledges, and returns the texts to send again. Those of
    /// another attempt are dropped.
    pub fn resume(&mut self, acknowledged: u64, is_same_attempt: bool) -> impl Iterator<Item = &str> {
        self.acknowledge(if is_same_attempt { acknowledged } else { u64::MAX });
        self.last_number = self.unacknowledged.back().map_or(acknowledged, |(number, _)| *number);
        self.unacknowledged.iter().map(|(_, text)| text.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Command;

    #[test]
    fn only_what_the_same_attempt_lacks_is_sent_again() {
        let hint = |number| ToServer::Command { number: Some(number), command: Command::Hint };
        let mut queue = CommandQueue::default();
        let sent = [(); 3].map(|()| queue.push(hint).unwrap().1);
        queue.acknowledge(1);
        assert_eq!(queue.resume(2, true).collect::<Vec<_>>(), [&sent[2]]);
        assert_eq!(queue.push(hint).unwrap().0, 4);
        assert_eq!(queue.resume(0, false).count(), 0);
        assert_eq!(queue.push(hint).unwrap().0, 1);
    }
}
