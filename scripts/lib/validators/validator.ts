// How the rest of the code reaches a loop's validator, whatever its kind.
import type { Host } from '../host/host.ts';
import { anyOf, lookUpIn } from '../records/kind.ts';
import type { Arm } from '../records/plan.ts';
import * as kinds from './kinds.ts';
import type { Validator, ValidatorFacts } from './types.ts';

export const ValidatorSpec = anyOf(kinds);

export const validatorOf = lookUpIn<ValidatorFacts>(kinds, 'validator');

/** `arm` must be a loop. */
export const openValidator = (host: Host, arm: Arm): Promise<Validator> =>
  validatorOf(arm.loop!.feedback).open(host, arm);
