export const readQueries = {};
