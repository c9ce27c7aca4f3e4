// What each code editor starts with: long enough that only a part is drawn, if the address ends in "#long".
export const start = location.hash
  ? Array.from({ length: 900 }, (_, n) => `\tstep(${n});`).join('\n')
  : 'if (old) {\n\tretries = 3;\n\n}';

export const app = document.getElementById('app');
