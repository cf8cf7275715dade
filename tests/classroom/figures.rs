//! The page, the CSV files, the debrief and the statements agree.
