// What an agent may ask, spelled once for the plain commands and the MCP tools.
import * as z from 'zod';
import type { Desk } from './session.ts';

const task = z.string().describe("The task's id");

export interface Arguments {
  task?: string;
  answer?: string;
}

interface Action {
  description: string;
  input: z.ZodObject;
  act(desk: Desk, given: Arguments): Promise<object>;
}

export const ACTIONS: Record<string, Action> = {
  tasks: {
    description: 'List the tasks, each with its prompt.',
    input: z.object({}),
    act: (desk) => desk.tasks(),
  },
  submit: {
    description: "Give a task's one-shot answer. It is locked at once and cannot change.",
    input: z.object({ task, answer: z.string() }),
    act: (desk, { task, answer }) => desk.submit(task!, answer!),
  },
  lock: {
    description:
      'Give up the one-shot answers that are still lacking, so that feedback can start. They count as empty.',
    input: z.object({}),
    act: (desk) => desk.close(false),
  },
  feedback: {
    description: "Get the validator's diagnostics, once every one-shot answer is locked. Rounds are limited.",
    input: z.object({
      task,
      answer: z.string().optional().describe('A revision to check; by default the one-shot answer'),
    }),
    act: (desk, { task, answer }) => desk.feedback(task!, answer),
  },
  final: {
    description: "Give a task's final answer. Every task that has feedback needs one.",
    input: z.object({ task, answer: z.string().optional().describe('By default the one-shot answer stands') }),
    act: (desk, { task, answer }) => desk.final(task!, answer),
  },
  finish: {
    description: 'End the study. Every answer that is still lacking, one-shot or final, counts as empty.',
    input: z.object({}),
    act: (desk) => desk.close(true),
  },
};

export const perform = (desk: Desk, name: string, given: Arguments): Promise<object> =>
  desk.logged(name, given.task, () => ACTIONS[name].act(desk, given));
