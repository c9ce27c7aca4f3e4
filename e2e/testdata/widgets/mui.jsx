import { Autocomplete, Checkbox, FormControlLabel, MenuItem, TextField } from '@mui/material';
import { useState } from 'react';
import { createRoot } from 'react-dom/client';

function Booking() {
  const [state, setState] = useState({ seat: 'Aisle', city: null, code: '', meal: false });
  const set = (change) => setState((old) => ({ ...old, ...change }));
  window.state = () => Object.values(state).join('|');
  return (
    <form>
      <TextField select label="Seat" value={state.seat} onChange={(event) => set({ seat: event.target.value })}>
        <MenuItem value="Aisle">Aisle</MenuItem>
        <MenuItem value="Window">Window</MenuItem>
      </TextField>
      <Autocomplete
        options={['Oslo', 'Paris', 'Parma']}
        value={state.city}
        onChange={(_, city) => set({ city })}
        renderInput={(params) => <TextField {...params} label="City" />}
      />
      <TextField label="Code" value={state.code} onChange={(event) => set({ code: event.target.value.toUpperCase() })} />
      <FormControlLabel label="Meal" control={<Checkbox checked={state.meal} onChange={(_, meal) => set({ meal })} />} />
    </form>
  );
}

createRoot(document.getElementById('app')).render(<Booking />);
