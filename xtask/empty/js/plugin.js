import { plugin } from "./.wikicell/wikicell.js";

export const { describe, call } = plugin({
  name: "empty-js",
  version: "0.1.0",
  description: "Does nothing",
  tools: { empty: { description: "Does nothing.", run: () => ({}) } },
});
