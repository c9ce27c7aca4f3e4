import Sortable from 'sortablejs';

const lists = ['native', 'pointer', 'held'].map((kind) => {
  const list = document.createElement('ul');
  list.innerHTML = ['a', 'b', 'c'].map((id) => `<li id="${kind}-${id}" data-id="${id}" style="padding:12px">Task ${id}</li>`).join('');
  document.getElementById('app').append(list);
  return Sortable.create(list, { animation: 100, forceFallback: kind === 'pointer', delay: kind === 'held' ? 400 : 0 });
});
window.state = () => lists.map((list) => list.toArray().join('')).join('|');
