// The files through which checks are started. An agent may have to edit one, as when it adds a source file to a build.
import { posix } from 'node:path';
import { isInstalled } from './installed.ts';

const BUILD_FILES = [
  /^((gnu)?makefile|.+\.mk|\.?justfile|taskfile\.ya?ml|rakefile|cmakelists\.txt|meson\.build)$/i,
  /^(tox\.ini|noxfile\.py|pom\.xml|build\.gradle(\.kts)?|gradlew|mvnw|\.babelrc(\.\w+)?|babel\.config\.\w+)$/,
];
const PACKAGE_MANAGERS = ['npm', 'pnpm', 'yarn', 'bun'];
const CHECK_SCRIPT = /\.(ba)?sh$|^[^.]+$|check|verify|validate|lint/i;

/** Which of `paths` are build files, or scripts that the checks' command names. */
export function launchersAmong(paths: string[], command: string[]): string[] {
  const words = command.flatMap((word) => word.split(/[\s;&|()'"]+/)).map((word) => posix.normalize(word));
  const runsPackageScripts = PACKAGE_MANAGERS.some((name) => words.includes(name));
  return paths.filter((path) => {
    const name = posix.basename(path);
    if (isInstalled(path)) return false;
    if (name === 'package.json') return runsPackageScripts;
    return BUILD_FILES.some((pattern) => pattern.test(name)) || (words.includes(path) && CHECK_SCRIPT.test(name));
  });
}
