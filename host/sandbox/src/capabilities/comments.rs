use wikicell_wiki::plugins::Capability;
use wikicell_wiki::{Door, review, time};

use super::edit::landed;
use super::types::locator;
use super::{Answer, answer};
use crate::bindings::wikicell::plugin::comments::{
    Comment, CommentList, Host, PageRef, Quote, Window,
};
use crate::bindings::wikicell::plugin::comments_write;
use crate::state::State;

impl Host for State {
    async fn list_comments(&mut self, page: PageRef, window: Window) -> Answer<CommentList> {
        let caller = self.enter()?;
        let found = async {
            let door = caller.door_for(Capability::Comments)?;
            Ok(wikicell_wiki::Window::from(window)
                .of(door.comments(&door.page(&locator(&page))?).await?))
        };
        answer(found.await.map(|found| CommentList {
            total: found.total as u32,
            comments: found.map(comment).items,
        }))
    }
}

impl comments_write::Host for State {
    async fn post_comment(
        &mut self,
        page: PageRef,
        content: String,
        quotes: Vec<String>,
        reply_to: Option<String>,
    ) -> Answer<Comment> {
        let work = async move |door: Door| {
            door.post_comment(&locator(&page), &content, &quotes, reply_to.as_deref()).await
        };
        answer(
            self.write(Capability::CommentsWrite, work, |(page, _)| landed("commented on", page))
                .await?
                .map(|(_, posted)| comment(posted)),
        )
    }
}

fn comment(comment: review::Comment) -> Comment {
    Comment {
        id: comment.id,
        reply_to: comment.parent,
        author: comment.author,
        via: comment.via,
        created_at: time::format(comment.created_at),
        content: comment.content,
        quotes: comment
            .quotes
            .into_iter()
            .map(|review::Quote { text, section }| Quote { text, section })
            .collect(),
        is_resolved: comment.resolved_by.is_some(),
        extra: String::new(),
    }
}
