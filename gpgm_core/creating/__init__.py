"""Creating runs, studies and samplings from what a user asks for. Nothing is learned here."""
