export const searchQueries = {};
