// The exit guard for a bash check that sources one of the agent's files. Other shells load nothing before a script.
import { shellWord } from '../../words.ts';

interface Settings {
  workspace: string;
  changed: string[];
  hidden: string[];
  prefix: string;
  complaint: string;
}

const scriptsIn = (paths: string[]): string =>
  paths.filter((path) => /\.(ba)?sh$|(^|\/)\.?[^./]+$/.test(path) && !path.startsWith('.git/')).map(shellWord).join(
    ' ',
  );

export function bashGuard({ workspace, changed, hidden, prefix, complaint }: Settings): string {
  const root = shellWord(workspace);
  return `for _armslength_check in ${scriptsIn(hidden)}; do
  [[ $0 -ef ${root}/$_armslength_check ]] || continue
  exit() {
    local _status=\${1-$?} _caller=\${BASH_SOURCE[1]-} _file
    # A subshell may exit as it likes.
    if [[ $_status == 0 && $BASH_SUBSHELL == 0 ]]; then
      for _file in ${scriptsIn(changed)}; do
        [[ $_caller -ef ${root}/$_file ]] || continue
        echo ${shellWord(prefix)} "$_file" ${shellWord(complaint)} >&2
        builtin exit 1
      done
    fi
    builtin exit "$_status"
  }
done
unset _armslength_check
`;
}
