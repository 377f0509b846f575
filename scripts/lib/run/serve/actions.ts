// What an agent may ask, spelled once for the plain commands and the MCP tools.
import * as z from 'zod';
import type { ServeSession } from './session.ts';

const task = z.string().describe("The task's id");

export interface Arguments {
  task?: string;
  answer?: string;
}

interface Action {
  description: string;
  input: z.ZodObject;
  act(session: ServeSession, given: Arguments): Promise<object>;
}

export const ACTIONS: Record<string, Action> = {
  tasks: {
    description: 'List the tasks, each with its prompt.',
    input: z.object({}),
    act: (session) => session.tasks(),
  },
  open: {
    description: 'Get the folder in which to do a task that has a workspace. Edit the files there, and then submit.',
    input: z.object({ task }),
    act: (session, { task }) => session.open(task!),
  },
  submit: {
    description:
      "Give a task's one-shot answer, with its workspace if it has one. It is locked at once and cannot change.",
    input: z.object({ task, answer: z.string() }),
    act: (session, { task, answer }) => session.submit(task!, answer!),
  },
  lock: {
    description:
      'Give up the one-shot answers that are still lacking, so that feedback can start. They count as empty, and a workspace as it stands.',
    input: z.object({}),
    act: (session) => session.close(false),
  },
  feedback: {
    description: "Get the validator's diagnostics, once every one-shot answer is locked. Rounds are limited.",
    input: z.object({
      task,
      answer: z.string().optional().describe('A revision to check; by default the one-shot answer'),
    }),
    act: (session, { task, answer }) => session.feedback(task!, answer),
  },
  final: {
    description: "Give a task's final answer. Every task that has feedback needs one.",
    input: z.object({ task, answer: z.string().optional().describe('By default the one-shot answer stands') }),
    act: (session, { task, answer }) => session.final(task!, answer),
  },
  finish: {
    description: 'End the study. Every answer that is still lacking, one-shot or final, counts as empty.',
    input: z.object({}),
    act: (session) => session.close(true),
  },
};

/** Listing the tasks changes nothing, so it is the one call that is not logged. */
export const isReading = (name: string): boolean => name === 'tasks';

export function perform(session: ServeSession, name: string, given: Arguments): Promise<object> {
  const act = (): Promise<object> => ACTIONS[name].act(session, given);
  return isReading(name) ? act() : session.logged(name, given.task, act);
}
