// Tells a runner that is not installed from a project that is broken.
import { posix } from 'node:path';
import { stripVTControlCharacters } from 'node:util';

const RUNNER = /^(pytest|py\.test|nose2|tox|nox|coverage|jest|vitest|mocha|ava|tap|tape|uvu|jasmine|c8|nyc|tsx)$/;
const TOOLCHAIN = /^(python[\d.]*|uv|poetry|node|npm|npx|pnpm|yarn|deno|bun|go|cargo|make)$/;

/** Each of these captures the name of something that could not be found. */
const NOT_FOUND = [
  /^(?!ModuleNotFoundError)\S+: No module named '?([\w.]+)'?$/gm, // python -m
  /^\S+: (?:(?:line )?\d+: )?(?:exec: )?(\S+): (?:(?:command )?not found|No such file or directory)$/gm, // shells, pyenv
  /^\S*env: ['‘](\S+)['’]: No such file or directory$/gm,
  /^zsh:(?:\d+:)? command not found: (\S+)$/gm,
  /^bwrap: execvp (\S+): No such file or directory$/gm,
  /^Error: Cannot find module '\S*node_modules\/(?:\.bin\/)?([\w-]+)[^']*'$/gm,
  /^npm (?:error|ERR!) npx canceled due to missing packages.*\["([\w-]+)@/gm,
  /^npm (?:error|ERR!) .*(?:request to|GET) https?:\/\/\S+\/([\w-]+) /gm,
  /Command "([\w-]+)" not found/g, // pnpm and yarn
  /^error: Failed to spawn: `(\S+)`$/gm, // uv
];
/** These do not say what was asked for. */
const NOTHING_TO_RUN = /^(npm (error|ERR!) could not determine executable|pyenv: version .* is not installed)/m;

/** The name of the runner, if the output shows that it is the runner itself that is missing. */
export function missingRunner(command: string[], output: string): string | undefined {
  const text = stripVTControlCharacters(output);
  const words = command.flatMap((word) => word.split(/[\s;&|]+/)).map((word) => posix.basename(word));
  for (const pattern of NOT_FOUND) {
    for (const [, path] of text.matchAll(pattern)) {
      const name = posix.basename(path);
      // A program that the command finds on PATH is not the project's, whatever its name.
      const isProgram = name === command[0];
      if (isProgram || RUNNER.test(name) || TOOLCHAIN.test(name)) return name;
    }
  }
  if (!NOTHING_TO_RUN.test(text)) return undefined;
  return words.find((word) => RUNNER.test(word)) ?? words.find((word) => TOOLCHAIN.test(word));
}
