//! The largest page, the most headings and links, and a very full folder.

use std::time::Instant;

use anyhow::Result;
use serde_json::{Value, json};

use super::client::Client;
use super::{Run, milliseconds, scratch_folder};

const MANY: usize = 10_000;

async fn timed(
    client: &mut Client,
    row: &mut String,
    tool: &str,
    arguments: Value,
) -> Result<Value> {
    let exchange = client.call(tool, arguments).await?;
    *row += &format!(" {:.0} |", milliseconds(exchange.time));
    Ok(exchange.answer())
}

async fn shown(browser: &mut Client, row: &mut String, path: &str) -> Result<()> {
    let start = Instant::now();
    browser.browse(path, None).await?;
    *row += &format!(" {:.0} |", milliseconds(start.elapsed()));
    Ok(())
}

impl Run<'_> {
    pub(super) async fn extremes(&self) -> Result<()> {
        let (mut client, mut browser) = (self.client().await?, self.signed_in().await?);
        let links = self.workload.pages.iter().cycle().take(MANY).enumerate();
        let pages = [
            ("2 MB", self.prose(2_000_000)),
            (
                "10,000 headings",
                (0..MANY).map(|number| format!("## Heading {number}\n\nText.\n\n")).collect(),
            ),
            (
                "10,000 links",
                links
                    .map(|(number, page)| format!("- [Link](/{}#{number})\n", page.path))
                    .collect(),
            ),
        ];
        println!(
            "\n| A page of, in ms | create_page | search_pages | get_page | get_page_links | update_page | diff_versions | Its screen | move_page |"
        );
        println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|");
        for (number, (name, content)) in pages.into_iter().enumerate() {
            let (path, client, row) =
                (format!("bench/extreme-{number}"), &mut client, &mut format!("| {name} |"));
            let content = format!("Opening of the extreme.\n\n{content}");
            let page = timed(
                client,
                row,
                "create_page",
                json!({"path": path, "title": "Extreme", "content": content, "reason": "r"}),
            )
            .await?;
            timed(client, row, "search_pages", json!({"query": "extreme heading link"})).await?;
            timed(client, row, "get_page", json!({ "path": path })).await?;
            timed(client, row, "get_page_links", json!({ "path": path })).await?;
            let edits =
                json!([{"oldText": "Opening of the extreme", "newText": "Start of the extreme"}]);
            timed(client, row, "update_page", json!({"path": path, "baseVersionId": page["versionId"], "reason": "r", "edits": edits})).await?;
            timed(
                client,
                row,
                "diff_versions",
                json!({"path": path, "fromVersionId": page["versionId"]}),
            )
            .await?;
            shown(
                &mut browser,
                row,
                &format!("/{}/{path}", page["locale"].as_str().unwrap_or_default()),
            )
            .await?;
            timed(
                client,
                row,
                "move_page",
                json!({"path": path, "newPath": format!("{path}-moved"), "reason": "r"}),
            )
            .await?;
            println!("{row}");
        }

        let folder = scratch_folder()?;
        (0..MANY).try_for_each(|number| {
            std::fs::write(folder.path().join(format!("{number}.md")), format!("# Page {number}\n"))
        })?;
        let start = Instant::now();
        self.server.command(&["import", &folder.path().to_string_lossy(), "--into", "full"])?;
        let (client, row) =
            (&mut client, &mut format!("| 10,000 pages | {:.0} |", milliseconds(start.elapsed())));
        client.call("search_pages", json!({"query": "page"})).await?;
        let locale =
            timed(client, row, "get_page", json!({"path": "full/5000"})).await?["locale"].take();
        timed(client, row, "browse_tree", json!({"path": "full"})).await?;
        for path in ["full", "full/5000"] {
            shown(&mut browser, row, &format!("/{}/{path}", locale.as_str().unwrap_or_default()))
                .await?;
        }
        println!(
            "\n| A folder of, in ms | import | get_page | browse_tree | Its screen | A page's screen |\n|---|--:|--:|--:|--:|--:|\n{row}"
        );
        Ok(())
    }
}
