//! Imports a folder again whenever it changes.
//!
//! It looks rather than listens: that also works on network and container mounts, needs no watch
//! for each folder, and sees exactly the files that an import does.

use std::path::Path;
use std::time::{Duration, Instant};

use wikicell_wiki::{Admin, time};

use crate::import::{import_survey, settled};
use crate::survey::Survey;
use crate::walk::File;
use crate::{Options, Report, Result};

const SHORTEST_PAUSE: Duration = Duration::from_millis(500);
/// Looking takes at most this share of one core, however large the folder is.
const PAUSE_PER_WALK: u32 = 50;
/// A file that is being saved, or a checkout under way, is given this long to finish.
const SETTLING: Duration = Duration::from_millis(200);
const MOST_SETTLINGS: usize = 10;
/// File systems round times by up to this many milliseconds, so a younger file may change unseen.
const TIME_GRAIN: u64 = 2000;

/// Never ends. `tell` gets the outcome of each import.
pub async fn follow(admin: &Admin, folder: &Path, mut tell: impl FnMut(Result<Report>)) {
    let (mut trusted, mut pause) = (Vec::new(), SHORTEST_PAUSE);
    let mut is_wikijs = false;
    loop {
        tokio::time::sleep(pause).await;
        let start = Instant::now();
        let survey = Survey::of(folder, is_wikijs).await;
        pause = SHORTEST_PAUSE.max(start.elapsed() * PAUSE_PER_WALK);
        match survey {
            Ok(survey) if survey.listed == trusted => {}
            Ok(survey) => tell(
                take_in(admin, survey, &mut trusted)
                    .await
                    .inspect(|report| is_wikijs = report.is_wikijs),
            ),
            Err(error) => tell(Err(error)),
        }
    }
}

async fn take_in(admin: &Admin, mut survey: Survey, trusted: &mut Vec<File>) -> Result<Report> {
    let mut seen_at = time::now();
    for _ in 0..MOST_SETTLINGS {
        tokio::time::sleep(SETTLING).await;
        seen_at = time::now();
        let again = Survey::of(Path::new(&survey.location), survey.report.is_wikijs).await?;
        if std::mem::replace(&mut survey, again).listed == survey.listed {
            break;
        }
    }
    let (survey, source) = settled(admin, survey, &Options::default()).await?;
    let mut files = survey.listed.clone();
    let report = import_survey(admin, survey, source, std::mem::take(trusted), |_, _| {}).await?;
    files.retain(|file| file.modified.abs_diff(seen_at) > TIME_GRAIN);
    *trusted = files;
    Ok(report)
}
