# How the floor differs from the site's map, as far as the navigator has learned.

# Identifies the map and walls that the changes were learned against. They apply to no other.
string map_digest

# The floor of that map, in a building that has floors.
string floor

# The side of a cell, in metres. Cell (i, j) covers x from i * cell_size and y from j * cell_size, in the map frame.
float64 cell_size

# The cells in which the map has something that is gone, as i, j, i, j, ...
int32[] gone

# The cells in which the map has free floor and something has come to stay, in the same form.
int32[] added
