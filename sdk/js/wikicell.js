// Write Wikicell plugins in JavaScript. `wikicell plugin build` writes this file anew each time.

import context from "wikicell:plugin/context@0.1.0";
import pages from "wikicell:plugin/pages@0.1.0";
import types from "wikicell:plugin/types@0.1.0";

export { default as assets } from "wikicell:plugin/assets@0.1.0";
export { default as assetsWrite } from "wikicell:plugin/assets-write@0.1.0";
export { default as comments } from "wikicell:plugin/comments@0.1.0";
export { default as commentsWrite } from "wikicell:plugin/comments-write@0.1.0";
export { default as destructive } from "wikicell:plugin/destructive@0.1.0";
export { default as edit } from "wikicell:plugin/edit@0.1.0";
export { default as glossary } from "wikicell:plugin/glossary@0.1.0";
export { default as glossaryWrite } from "wikicell:plugin/glossary-write@0.1.0";
export { default as history } from "wikicell:plugin/history@0.1.0";
export { default as publish } from "wikicell:plugin/publish@0.1.0";
export { default as releases } from "wikicell:plugin/releases@0.1.0";
export { default as releasesWrite } from "wikicell:plugin/releases-write@0.1.0";
export { default as search } from "wikicell:plugin/search@0.1.0";
export { default as state } from "wikicell:plugin/state@0.1.0";
export { default as suggest } from "wikicell:plugin/suggest@0.1.0";
export { context, pages };
export const { Change, Filter } = types;

/** The arguments that name a page. Spread them into a tool's own. */
export const pageArguments = {
  id: { type: "string", description: "Name the page by id, url or path." },
  url: { type: "string" },
  path: { type: "string" },
  locale: { type: "string" },
};

/** The page that `pageArguments` name. Models send empty strings for what they leave out. */
export function pageReference({ id, url, path, locale }) {
  if (id) return { tag: "id", val: id };
  if (url) return { tag: "url", val: url };
  if (path) return { tag: "path", val: { path, locale: locale || null } };
  throw refusal("invalid", "Name the page: pass id, url or path.");
}

/** Opens the page that `pageArguments` name, which takes the capability `pages`. */
export function openPage(named) {
  return pages.open(pageReference(named));
}

/** The plugin's settings, with their defaults. */
export function config() {
  return JSON.parse(context.config());
}

/**
 * An error to throw, whose message should tell a model what to do next. The host's refusals are
 * alike: each has `payload.code`.
 */
export function refusal(code, message, details) {
  const payload = { code, message, details: details ? JSON.stringify(details) : null };
  return Object.assign(new Error(message), { payload });
}

/**
 * Gives `describe` and `call`, for plugin.js to export.
 *
 * `tools` maps each name to `{description, capabilities, arguments, run}`, and optionally `title`,
 * `guidance` and `feature`. `arguments` and `settings` map names to JSON Schemas, each of which may
 * have `required: true`. What `run` returns is answered as JSON, or as it is if it is a string.
 */
export function plugin({ name, version, description, settings, tools }) {
  return {
    describe: () =>
      JSON.stringify({
        name,
        version,
        description,
        tools: Object.entries(tools).map(describeTool),
        configSchema: settings && objectSchema(settings),
      }),
    call(tool, json) {
      try {
        return [{ tag: "text", val: answerText(tools[tool].run(JSON.parse(json))) }];
      } catch (error) {
        throw error?.payload?.code ? fitted(error.payload) : failure(name, error);
      }
    },
  };
}

function describeTool([name, { title, description, capabilities, guidance, feature, ...tool }]) {
  title ??= name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
  const inputSchema = objectSchema(tool.arguments ?? {});
  return { name, title, description, capabilities, guidance, feature, inputSchema };
}

function objectSchema(fields) {
  const required = Object.keys(fields).filter((name) => fields[name].required === true);
  const properties = { ...fields };
  for (const name of required) properties[name] = { ...fields[name], required: undefined };
  return { type: "object", properties, required: required.length > 0 ? required : undefined };
}

function answerText(answer) {
  // As JSON a promise is `{}`, which would pass for success.
  if (answer instanceof Promise) throw new TypeError("run must not be async");
  // An asset's size is a BigInt, which JSON lacks.
  const plain = (_, value) => (typeof value === "bigint" ? Number(value) : value);
  return typeof answer === "string" ? answer : JSON.stringify(answer ?? {}, plain);
}

/** The host would replace a refusal that is over the budget with `plugin-failed`. */
function fitted({ code, message, details }) {
  const fits = `${code}${message}${details}`.length <= context.resultBudget();
  return { code, message, details: fits ? details : null };
}

function failure(name, error) {
  context.log("error", `${error}\n${error?.stack ?? ""}`.trim());
  const message = `The plugin \`${name}\` failed, and has logged why. Tell an administrator.`;
  return { code: "plugin-failed", message, details: null };
}
