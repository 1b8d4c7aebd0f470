/** By the path of a key. `[]` stands for any item, and `*` for any name. */
export type Descriptions = Record<string, string>;

export const LINES = 'The text, a line to a string, each with its \\n. Joined, they are the content.';
export const TEXT = 'The content as one string, in place of "lines".';
export const LINK = 'The target of a symbolic link. A link has no "mode".';
export const FOLDER = 'True: it is a folder.';
export const BASE64 = 'The content as base64, for bytes that are not UTF-8.';

export const SHARED: Descriptions = {
  files: 'Files to put in the scratch folder before the run, by their relative path.',
  'files.*': 'A file, link or folder. Give one of "lines", "text", "base64", "link", "folder" and "from".',
  'files.*.text': TEXT,
  'files.*.link': LINK,
  'files.*.folder': FOLDER,
  'files.*.lines': LINES,
  'files.*.base64': BASE64,
  'files.*.from': "A file or folder to copy, as a path from the project's root.",
  'files.*.mode': 'Permission bits, such as "755".',
  setup: 'Commands to run first, in the same folder. They must succeed; their output is not compared.',
  'env.*': "The variable's value. Placeholders such as ${retake.root} are expanded.",
  masks: 'Text to ignore, on both sides, when output is compared. Fixtures keep the real text.',
  'masks[].name': 'What to call the mask in messages. With no "pattern" or "preset", the name of a preset.',
  'masks[].preset': 'A built-in mask, in place of "pattern".',
  'masks[].after': 'Literal text that must stand just before a match, such as "took ". It narrows the mask.',
  'masks[].numbered': 'True: a masked value must repeat where it repeated in the recording.',
  'masks[].anyOrder':
    'True: it hides nothing, and neighbouring lines that match "pattern" may come in any order.',
  'masks[].pattern': 'A JavaScript regular expression for the text to ignore. It applies within one line.',
};
