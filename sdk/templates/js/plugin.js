import { openPage, pageArguments, plugin } from "./.wikicell/wikicell.js";

export const { describe, call } = plugin({
  name: "NAME",
  version: "0.1.0",
  description: "Counts words",
  tools: {
    count_words: {
      description: "Count the words on a page.",
      capabilities: ["pages"],
      arguments: pageArguments,
      run(named) {
        const page = openPage(named);
        const text = page.text();
        const words = text.slice(0, text.length()).match(/\S+/g)?.length ?? 0;
        return { url: page.row().url, words };
      },
    },
  },
});
