DoorSessions[] all_sessions
