# Some MDS 3.0 items. Ids and answer codes are those of CMS; labels and answers were worded for this sample.
# Items are grouped by scale. A scale's answers run from the most able to the least, which the simulation relies on.
- type: Code
  answers: {"0": "No", "1": "Yes"}
  prevalence: 0.25
  items:
    B0300: Uses a hearing aid
    B1200: Wears glasses or contact lenses
    H0600: Has been constipated
    J0300: "Pain interview: has had pain lately"
    J1800: Has fallen since the last assessment
    D0200A1: "Mood interview: little interest in doing things"
    D0200B1: "Mood interview: feels down or hopeless"
    D0200C1: "Mood interview: trouble sleeping"
    D0200D1: "Mood interview: tired or low on energy"
    D0200E1: "Mood interview: eats too little or too much"
    D0200G1: "Mood interview: finds it hard to concentrate"
    D0500B1: "Staff view of mood: seems down or hopeless"
    D0500D1: "Staff view of mood: seems tired or low on energy"
- type: Code
  answers: {"0": "No", "1": "Yes"}
  prevalence: 0
  items: {B0100: In a coma}
- type: Checklist
  answers: {"0": Not ticked, "1": Ticked}
  prevalence: 0.15
  items:
    G0600B: "Mobility aid: uses a walker"
    G0600C: "Mobility aid: uses a wheelchair"
    H0100A: Has an indwelling urinary catheter
    I0700: "Diagnosis: high blood pressure"
    I1500: "Diagnosis: kidney insufficiency or failure"
    I2900: "Diagnosis: diabetes"
    J1100A: Short of breath on effort
    J1100C: Short of breath when lying flat
    J1550A: Has a fever
    J1550B: Has been vomiting
    J1550C: Is dehydrated
    K0100C: Coughs or chokes when swallowing
    K0100D: Says that swallowing is hard or hurts
- type: Code
  answers: {"0": No difficulty, "1": Slight difficulty, "2": Marked difficulty, "3": Severe difficulty}
  items:
    B0200: Hearing, with any aid
    B0700: Gets own meaning across
    B0800: Understands what others say
    C1000: Makes everyday decisions
- type: Code
  answers: {"0": Clear, "1": Slurred or mumbled, "2": Does not speak}
  items: {B0600: Clearness of speech}
- type: Code
  answers: {"0": Sees fine detail, "1": Sees large print, "2": Makes out objects, "3": Follows movement, "4": Little or no sight}
  items: {B1000: "Eyesight, with any glasses"}
- type: Code
  answers: {"3": Exactly right, "2": One year out, "1": Two to five years out, "0": Further out or no answer}
  items: {C0300A: "Cognitive interview: knows the year"}
- type: Code
  answers: {"1": Right, "0": Wrong or no answer}
  items: {C0300C: "Cognitive interview: knows the day of the week"}
- type: Code
  answers: {"2": Recalled unaided, "1": Recalled with a hint, "0": Not recalled}
  items:
    C0400A: "Cognitive interview: recalls the first word"
    C0400B: "Cognitive interview: recalls the second word"
- type: Code
  answers: {"0": Remembers, "1": Has trouble remembering}
  items:
    C0700: "Staff view: short-term memory"
    C0800: "Staff view: long-term memory"
- type: Code
  answers: {"0": Not seen, "1": Seen all the time, "2": Comes and goes}
  prevalence: 0.12
  items:
    C1310B: "Delirium sign: cannot keep attention"
    C1310C: "Delirium sign: muddled thinking"
    C1310D: "Delirium sign: changed level of consciousness"
- type: Code
  answers: {"0": Manages alone, "1": Needs watching, "2": Needs light help, "3": Needs heavy help, "4": Staff do it all}
  items:
    G0110A1: "Daily activity: moving in bed"
    G0110B1: "Daily activity: transferring"
    G0110C1: "Daily activity: walking in own room"
    G0110G1: "Daily activity: dressing"
    G0110H1: "Daily activity: eating"
    G0110I1: "Daily activity: using the toilet"
    G0120A: "Daily activity: bathing"
- type: Code
  answers: {"0": Neither side, "1": One side, "2": Both sides}
  items:
    G0400A: Limited range of motion in the arms
    G0400B: Limited range of motion in the legs
- type: Code
  answers:
    "06": Does it alone
    "05": Needs things set up or cleared away
    "04": Needs prompting or steadying
    "03": Does most of it
    "02": Helper does most of it
    "01": Helper does all of it
  occasions: {"1": on admission, "2": goal for discharge, "3": at discharge}  # each is an item of its own
  items:
    GG0130A: Eating a meal
    GG0130B: Cleaning teeth or dentures
    GG0130C: Managing clothes and wiping at the toilet
    GG0130H: Getting shoes and socks on and off
    GG0170D: Standing up from a seat
    GG0170E: Moving between bed and chair
    GG0170J: Walking 50 feet and turning twice
    GG0170N: Going up and down four steps
- type: Code
  answers: {"0": Always in control, "1": Occasional accidents, "2": Frequent accidents, "3": Never in control}
  items:
    H0300: Bladder continence
    H0400: Bowel continence
- type: Code
  answers: {"4": Seldom, "3": Now and then, "2": Often, "1": Nearly always}
  asked_if: J0300
  items: {J0400: "Pain interview: how often it hurts"}
- type: Code
  answers: {"0": "No", "1": "Yes, as planned", "2": "Yes, unplanned"}
  prevalence: 0.12
  items: {K0300: Has lost a marked amount of weight}
- type: Number
  range: [105, 240]
  items: {K0200B: Body weight in pounds}
- type: Code
  answers: {"1": Male, "2": Female}
  prevalence: 0.6
  items: {A0800: Gender of the resident}
- type: Code
  answers: {"1": A new record, "2": A change to a record}
  prevalence: 0.03
  items: {A0050: Kind of record being sent}
- type: Date
  items: {A2300: Last day that the assessment covers}
