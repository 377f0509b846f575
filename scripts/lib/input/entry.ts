export type Fields = Record<string, unknown>;

/** One item of a user's list. */
export interface Entry {
  /** File and line. */
  place: string;
  /** By `fieldName`, with every number and boolean as the text that was typed. */
  fields: Fields;
  /** The fields' names as they were typed. */
  names: string[];
  /** The fields with their JSON types, under their own names. Absent for a spreadsheet's row. */
  native?: Fields;
}
