const CLEANING = 15;

export const clashes = (a, b) => a.boat === b.boat && a.start < b.end + CLEANING && b.start < a.end + CLEANING;
