//! Draws Mermaid diagrams. Each is an image, so that nothing in it can reach the page.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use merman::svg::{RenderResourcePolicy, SvgPipeline};
use merman::{OperationControl, RenderOutput, RenderRequest, Renderer, SvgEnvironment, SvgRequest};
use wikicell_wiki::escape;

const LONGEST_SOURCE: usize = 20_000;
const PATIENCE: Duration = Duration::from_secs(2);
const STACK_BYTES: usize = 64 << 20;

/// `None` when it cannot be drawn, and its source is to be shown.
pub(crate) fn draw(source: &str) -> Option<String> {
    if source.len() > LONGEST_SOURCE {
        return None;
    }
    // On a thread of its own, neither a panic nor deep nesting harms the request.
    let svg = std::thread::scope(|scope| {
        std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, || svg(source))
            .ok()?
            .join()
            .ok()?
    })?;
    let view_box = svg.split_once("viewBox=\"").and_then(|(_, rest)| rest.split([' ', '"']).nth(2));
    let width = view_box.and_then(|width| width.parse::<f32>().ok()).unwrap_or(600.0).ceil();
    let mut html = format!(
        "<figure class=\"diagram\"><img width=\"{width}\" src=\"data:image/svg+xml;base64,{}\" alt=\"A diagram: ",
        STANDARD.encode(&svg)
    );
    escape(&mut html, source);
    Some(html + "\"></figure>")
}

fn svg(source: &str) -> Option<String> {
    let environment =
        SvgEnvironment::deterministic().with_resource_policy(RenderResourcePolicy::interactive());
    let request = SvgRequest {
        environment,
        pipeline: Some(SvgPipeline::resvg_safe()),
        ..SvgRequest::default()
    };
    match Renderer::new()
        .render(RenderRequest::svg(
            source,
            OperationControl::new().with_deadline(PATIENCE),
            request,
        ))
        .ok()?
    {
        RenderOutput::Svg(svg) => Some(svg?.into_parts().0),
        _ => None,
    }
}
