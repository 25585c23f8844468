string lift_name
string[] available_floors
string current_floor
uint8 door_state
uint8 motion_state
uint8 current_mode
string session_id
