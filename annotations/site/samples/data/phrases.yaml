# Sentences that fit any patient, in the notation of problems.yaml.

# Wording that says nothing about its subject. As in real notes, it blurs the contexts of unrelated concepts.
diagnoses: ["@: {reviewed today|plan discussed with the patient|will follow}.", "@, {reassess at the next visit|no change in treatment}."]
symptoms:
  - "{Reports|Describes|Mentions} @{| since the last visit}."
  - "{Also has|Complains of} @, but no {falls|back pain|night sweats|recent illness}."
signs: ["@ {noted|present|seen on examination}."]
results: ["{Results show|Tests are notable for} @."]
denial: ["Denies @.", "No @.", "Negative for @.", "The patient has not had @."]
family:
  - "{Mother|Father|A sister|A brother} {had|has a history of} @."
  - "Family history of @ in {an aunt|an uncle|a grandparent}."
  - "No family history of @."
inherited: [Diabetes mellitus, Hypertension, Polycystic kidney disease, Coronary artery disease, End-stage renal disease,
            Nephrolithiasis, Gout, Systemic lupus erythematosus]
social:
  - "Lives {alone|with a partner|with family|in assisted living}. {Never smoked|Former smoker}. {No|Rare} alcohol."
vitals: ["BP {112..164}/{62..92}, pulse {58..98}, saturation {93..99}% on room air."]
examination:
  - "{Comfortable at rest|Seated, speaking in full sentences}. {No murmur or rub|Soft systolic murmur}."
  - "Abdomen soft, with no {hepatomegaly|splenomegaly|bruit}. No {clubbing|cyanosis|lymphadenopathy}."
extra: ["{History of|Evaluated for|Outside records mention|No evidence of|Possible} @.", "@ {was discussed|is followed elsewhere}."]
counseling:
  - "Reviewed {the medication list|home readings|recent results|the diet sheet} with the patient{| and family}."
  - "Advised to call for {fever|chest pain|dyspnea|vomiting|confusion} or {leg swelling|dizziness|a fall}."
  - "{Influenza|Pneumococcal|Hepatitis B} vaccination {is up to date|was offered|is due}."
  - "Met the {dietitian|pharmacist|social worker} to talk about {salt|protein intake|the cost of medicines|transport}."
  - "Encouraged {walking|light exercise} for {10|20|30} minutes on most days."
  - "A copy of this note goes to {primary care|the referring team|the home care nurse}."
  - "Spent {15..45} minutes on {counseling|coordinating care|reviewing records}."
telephone:
  - "{Called the patient|Left a message|Spoke with the pharmacy} about {a refill|the next appointment|a lab slip}."
  - "{Transport is booked|The visit was moved|Forms were faxed} for {Monday|Tuesday|Wednesday|Thursday|Friday}."
  - "{Insurance approval is pending|Contact details were confirmed|No further questions}."
